import { useState } from "react";
import { Modal } from "@/components/Modal";
import { addTodo, removeTodo, toggleTodo, useStore, type Todo } from "@/store";

function TodoRow({ todo: { id, title, done } }: { todo: Todo }) {
  return (
    <li className="row">
      <label className="todo">
        <input type="checkbox" checked={done} onChange={() => toggleTodo(id)} />
        <span>{title}</span>
      </label>
      <button className="quiet" aria-label={`Remove ${title}`} onClick={() => removeTodo(id)}>
        Remove
      </button>
    </li>
  );
}

function NewTodo({ onClose }: { onClose: () => void }) {
  const [title, setTitle] = useState("");
  function add() {
    addTodo(title.trim());
    onClose();
  }
  return (
    <Modal title="New to-do" onClose={onClose}>
      <form action={add}>
        <label>
          Title
          <input name="title" required value={title} onChange={(e) => setTitle(e.target.value)} />
        </label>
        <div className="actions">
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button className="primary">Add</button>
        </div>
      </form>
    </Modal>
  );
}

export function Todos() {
  const todos = useStore((state) => state.todos);
  const [adding, setAdding] = useState(false);
  const done = todos.filter((todo) => todo.done).length;
  return (
    <section className="card">
      <div className="row">
        <div>
          <h2>
            {done} of {todos.length} done
          </h2>
          <progress aria-label="Done" value={done} max={todos.length} />
        </div>
        <button id="new-todo" className="primary" onClick={() => setAdding(true)}>
          New to-do
        </button>
      </div>
      <ul>
        {todos.map((todo) => (
          <TodoRow key={todo.id} todo={todo} />
        ))}
      </ul>
      {adding && <NewTodo onClose={() => setAdding(false)} />}
    </section>
  );
}
