// The app's state, in a store with the same shape as Zustand's.
import { useSyncExternalStore } from "react";

export interface Todo {
  id: number;
  title: string;
  done: boolean;
}

export interface State {
  path: string;
  session: { email: string; token: string } | null;
  todos: Todo[];
}

let state: State = {
  path: location.pathname,
  session: null,
  todos: [
    { id: 1, title: "Walk through the scene", done: true },
    { id: 2, title: "Find out why counting primes is slow", done: false },
    { id: 3, title: "Track down three memory leaks", done: false },
  ],
};
let lastId = state.todos.length;
const listeners = new Set<() => void>();

export const store = {
  getState: () => state,
  setState(change: Partial<State>) {
    state = { ...state, ...change };
    for (const listener of listeners) listener();
  },
  subscribe(listener: () => void) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  },
};

Object.assign(window, { __TABCAP_STORES__: { app: store } });
addEventListener("popstate", () => store.setState({ path: location.pathname }));

export function useStore<T>(select: (state: State) => T): T {
  return useSyncExternalStore(store.subscribe, () => select(state));
}

export function navigate(path: string) {
  history.pushState(null, "", path);
  store.setState({ path });
}

export function addTodo(title: string) {
  store.setState({ todos: [...state.todos, { id: ++lastId, title, done: false }] });
}

export function toggleTodo(id: number) {
  const toggled = (todo: Todo) => (todo.id === id ? { ...todo, done: !todo.done } : todo);
  store.setState({ todos: state.todos.map(toggled) });
}

export function removeTodo(id: number) {
  store.setState({ todos: state.todos.filter((todo) => todo.id !== id) });
}
