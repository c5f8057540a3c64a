// Things to drag. The address's hash names one, and `model` is the library's own state.
import { DndContext, PointerSensor, closestCenter, useSensor, useSensors } from "@dnd-kit/core";
import { SortableContext, arrayMove, useSortable } from "@dnd-kit/sortable";
import { ReactFlow, addEdge, useEdgesState, useNodesState } from "@xyflow/react";
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Item({ id }) {
  const { setNodeRef, attributes, listeners, transform, transition } = useSortable({ id });
  const moved = transform && `translate(${transform.x}px, ${transform.y}px)`;
  return (
    <div
      ref={setNodeRef}
      className="item"
      style={{ transform: moved, transition }}
      {...attributes}
      {...listeners}
    >
      <span>{id}</span>
    </div>
  );
}

function List() {
  const [items, setItems] = useState(["Ash", "Birch", "Cedar", "Elm", "Fir"]);
  const hold = { activationConstraint: { delay: 200, tolerance: 5 } };
  const sensors = useSensors(useSensor(PointerSensor, hold));
  const move = ({ active, over }) =>
    over && setItems(arrayMove(items, items.indexOf(active.id), items.indexOf(over.id)));
  window.model = () => [items];
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={move}>
      <SortableContext items={items}>
        <div>
          {items.map((id) => (
            <Item key={id} id={id} />
          ))}
        </div>
      </SortableContext>
    </DndContext>
  );
}

function Flow() {
  const node = (id, at) => ({
    id,
    position: { x: 50 + at * 200, y: 50 + at * 100 },
    data: { label: id },
  });
  const [nodes, , onNodesChange] = useNodesState(["load", "clean", "save"].map(node));
  const [edges, setEdges] = useEdgesState([]);
  const onConnect = (link) => setEdges(addEdge(link, edges));
  window.model = () => ({ nodes, edges });
  return (
    <div style={{ width: 800, height: 500 }}>
      <ReactFlow {...{ nodes, edges, onNodesChange, onConnect }} />
    </div>
  );
}

createRoot(document.querySelector("#app")).render(location.hash === "#flow" ? <Flow /> : <List />);
