// "/" goes to the search box. j and k move among the hits, as do the arrows from a hit.

const box = document.querySelector("input[name=q]");
const hits = [...document.querySelectorAll(".hit")];

document.addEventListener("keydown", (event) => {
  if (event.target === box || event.ctrlKey || event.metaKey || event.altKey) return;
  const place = hits.indexOf(event.target.closest(".hit"));
  const step = { j: 1, k: -1, ...(place >= 0 && { ArrowDown: 1, ArrowUp: -1 }) }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    box.focus();
    box.select();
  } else if (step && hits[place + step]) {
    event.preventDefault();
    hits[place + step].querySelector("h2 a").focus();
  }
});
