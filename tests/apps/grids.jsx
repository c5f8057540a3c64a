// Virtual grids of React libraries over the page's `data`. The address's hash names one.
import { DataGrid } from "@mui/x-data-grid";
import { Table } from "antd";
import { createRoot } from "react-dom/client";

const names = Object.keys(data[0]);
const muiColumns = names.map((field) => ({ field, width: 150 }));
const antdColumns = names.map((title, at) => ({ title, dataIndex: title, width: 150, fixed: !at }));
const antd = { columns: antdColumns, dataSource: data, rowKey: "Order", pagination: false };
const mui = { columns: muiColumns, rows: data, getRowId: (row) => row.Order };
const firstPage = { pagination: { paginationModel: { pageSize: 25 } } };

const GRIDS = {
  mui: <DataGrid {...mui} />,
  "mui-paged": <DataGrid {...mui} initialState={firstPage} />,
  "antd-sticky": <Table {...antd} scroll={{ x: 1500, y: 300 }} />,
  "antd-virtual": <Table {...antd} virtual scroll={{ x: 1500, y: 300 }} />,
};

createRoot(document.querySelector("#grid")).render(GRIDS[location.hash.slice(1)]);
