// Turns the search box into a combobox that suggests queries.

const PAUSE_MS = 80;

const box = document.querySelector("input[name=q]");
const list = Object.assign(document.createElement("ul"), { id: "suggestions", hidden: true });
list.setAttribute("role", "listbox");
list.setAttribute("aria-label", "Suggestions");
box.form.append(list);
box.setAttribute("role", "combobox");
box.setAttribute("aria-autocomplete", "list");
box.setAttribute("aria-controls", list.id);
box.setAttribute("aria-expanded", "false");

let typed = box.value;
let chosen = -1; // The typed text itself.
let timer;
let request;

function show(queries) {
  const options = queries.map((query, place) => {
    const option = Object.assign(document.createElement("li"), { id: `suggestion-${place}`, textContent: query });
    option.setAttribute("role", "option");
    return option;
  });
  list.replaceChildren(...options);
  list.hidden = !options.length;
  chosen = -1;
  box.setAttribute("aria-expanded", !list.hidden);
  box.removeAttribute("aria-activedescendant");
}

// So that a late answer neither reopens the list nor replaces what the user is choosing from.
function stopAsking() {
  clearTimeout(timer);
  request?.abort();
}

function close() {
  stopAsking();
  show([]);
}

async function ask() {
  request = new AbortController();
  const url = new URL(`api/suggest?${new URLSearchParams({ q: typed })}`, box.form.action);
  try {
    const [, queries] = await (await fetch(url, { signal: request.signal })).json();
    show(queries);
  } catch (error) {
    if (error.name !== "AbortError") show([]);
  }
}

function move(step) {
  stopAsking();
  const options = [...list.children];
  const places = options.length + 1;
  chosen = ((chosen + 1 + step + places) % places) - 1;
  options.forEach((option, place) => option.setAttribute("aria-selected", place === chosen));
  box.value = options[chosen]?.textContent ?? typed;
  box.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
}

box.addEventListener("input", () => {
  stopAsking();
  typed = box.value;
  timer = setTimeout(ask, PAUSE_MS);
});

box.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") {
    event.preventDefault(); // Or the browser would empty the box.
    if (list.hidden) box.blur();
    close();
  } else if (step && !list.hidden) {
    event.preventDefault();
    move(step);
  }
});

box.addEventListener("blur", close);
list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus, so the list stays.
list.addEventListener("click", ({ target }) => {
  if (target === list) return;
  box.value = target.textContent;
  box.form.submit();
});
