// Lists that reuse their elements for other rows. `got` is the item whose button was clicked.
import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef, useState } from "react";
import { createRoot } from "react-dom/client";

function KeyedByIndex() {
  const [names, setNames] = useState(["Ann", "Bo", "Cy", "Di"]);
  const [likes, setLikes] = useState({});
  window.setNames = setNames;
  const like = (name) => setLikes({ ...likes, [(window.got = name)]: (likes[name] ?? 0) + 1 });
  return names.map((name, at) => (
    <div key={at} className="person">
      <b>{name}</b> <button onClick={() => like(name)}>Likes: {likes[name] ?? 0}</button>
    </div>
  ));
}

function Pooled() {
  const pane = useRef();
  const list = useVirtualizer({
    count: 500,
    getScrollElement: () => pane.current,
    estimateSize: () => 30,
  });
  return (
    <div id="pane" ref={pane} style={{ height: 200, overflow: "auto" }}>
      <div style={{ height: list.getTotalSize(), position: "relative" }}>
        {list.getVirtualItems().map(({ index, start }, slot) => (
          <div key={slot} className="row" style={{ position: "absolute", top: start, height: 30 }}>
            Row {index} <button onClick={() => (window.got = index)}>Open</button>
          </div>
        ))}
      </div>
    </div>
  );
}

createRoot(document.querySelector("#app")).render(
  location.hash === "#pooled" ? <Pooled /> : <KeyedByIndex />,
);
