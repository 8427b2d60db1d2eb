import { useSyncExternalStore } from "react";

/** A value that changes outside React, and a hook that follows it. */
function store<Value>(value: Value) {
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  return {
    get: () => value,
    set(next: Value) {
      value = next;
      for (const listener of listeners) listener();
    },
    useValue: () => useSyncExternalStore(subscribe, () => value),
  };
}

/** A sign-in link has its token in the fragment, which a browser never sends to a server. */
function tokenFromLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const [given, corpus] = [link.get("token"), link.get("corpus")];
  if (given) {
    localStorage.setItem("token", given);
    history.replaceState(
      null,
      "",
      corpus ? `/c/${encodeURIComponent(corpus)}` : location.pathname + location.search,
    );
  }
  return localStorage.getItem("token");
}

export const token = store(tokenFromLink());
export const wasRefused = store(false);
export const isOffline = store(false);
/** Rises whenever what is on screen may be out of date. */
export const staleness = store(0);

export const refresh = () => staleness.set(staleness.get() + 1);
export const authorization = () => `Bearer ${token.get()}`;

export function signIn(secret: string) {
  localStorage.setItem("token", secret);
  wasRefused.set(false);
  token.set(secret);
}

export function signOut(refused = false) {
  localStorage.removeItem("token");
  wasRefused.set(refused);
  token.set(null);
}

addEventListener("hashchange", () => location.hash.includes("token=") && location.reload());

// Links to pictures and exports expire, also in a corpus where nothing happens.
setInterval(refresh, 15 * 60_000);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
