// Calls to the server, and elements. Strings only ever become text nodes, never markup.

// The token leaves the address bar, and lasts as long as the tab.
if (location.hash.length > 1) {
  sessionStorage.setItem("token", location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.reload());

export const byId = (id) => document.getElementById(id);
export const number = (value) => value.toLocaleString("en");

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Spreading a long list into one call would overflow the stack.
export function fragment(nodes) {
  const made = new DocumentFragment();
  for (const node of nodes) made.append(node);
  return made;
}

export function tell(message, isError = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("error", isError);
}

export async function call(name, body = {}) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token")}` },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server does not answer. Start 'hkgdb cohort judge' and open its new link.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
