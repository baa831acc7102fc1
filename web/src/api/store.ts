import { useSyncExternalStore } from "react";

/** A value that lives outside React, and that components can follow. */
export class Store<Value> {
  private listeners = new Set<() => void>();

  constructor(private value: Value) {}

  get = () => this.value;

  set(value: Value) {
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };
}

export const useStore = <Value>(store: Store<Value>) =>
  useSyncExternalStore(store.subscribe, store.get);

export const isTabVisible = new Store(!document.hidden);
document.addEventListener("visibilitychange", () => isTabVisible.set(!document.hidden));
