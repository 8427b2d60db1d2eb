import { useSyncExternalStore } from "react";

/** Create a value that can be set outside React, with a hook that re-renders when it changes. */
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

/**
 * Save the token from a sign-in link, if the URL is one, and return the stored token. A link carries its
 * token in the fragment, which a browser never sends to a server.
 */
function tokenFromLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  const [given, corpus] = [link.get("token"), link.get("corpus")];
  if (given) {
    localStorage.removeItem("refused");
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
/** True once the token has been removed or replaced, and the page is about to reload. */
export const isLeaving = store(false);
export const isOffline = store(false);
/**
 * A counter that increases whenever the data on screen may be out of date, which makes live queries refetch.
 */
export const staleness = store(0);

export const wasRefused = () => localStorage.getItem("refused") !== null;
export const refresh = () => staleness.set(staleness.get() + 1);
export const authorization = () => `Bearer ${token.get()}`;

export function signIn(secret: string) {
  localStorage.removeItem("refused");
  localStorage.setItem("token", secret);
  followStorage();
}

export function signOut(refused = false) {
  // Another tab may have signed in with a new token since this one was refused.
  if (token.get() && localStorage.getItem("token") === token.get()) {
    if (refused) localStorage.setItem("refused", "");
    localStorage.removeItem("token");
  }
  followStorage();
}

/** Synchronise this tab with the token in local storage, which all of the browser's tabs share. */
function followStorage() {
  const stored = localStorage.getItem("token");
  if (stored === token.get()) return;
  if (!token.get()) return token.set(stored);
  // Clear the screen first. Reloading then drops what is in memory: drafts, editors, uploads and sockets.
  isLeaving.set(true);
  location.reload();
}

addEventListener("storage", followStorage);
// A page that is restored from the back/forward cache has missed any storage event.
addEventListener("pageshow", followStorage);
addEventListener("hashchange", () => location.hash.includes("token=") && location.reload());

// Signed URLs of pictures and exports expire, so refresh even if the corpus has not changed.
setInterval(refresh, 15 * 60_000);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
