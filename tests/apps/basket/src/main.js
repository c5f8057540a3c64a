import { total } from "./cart.js";

document.querySelector("button").addEventListener("click", () => {
  fetch("/api?from=basket");
  document.title = total({ lines: [{ price: 3 }, null] });
});
