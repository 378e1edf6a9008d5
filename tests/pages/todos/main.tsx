// A to-do list made of Radix's components, which bring portals, a focus trap and a list of their own.
import * as Checkbox from "@radix-ui/react-checkbox";
import * as Dialog from "@radix-ui/react-dialog";
import * as Select from "@radix-ui/react-select";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const FILTERS = { All: () => true, Active: (todo) => !todo.done, Completed: (todo) => todo.done };

function Filter({ value, onChange }) {
  return (
    <Select.Root value={value} onValueChange={onChange}>
      <Select.Trigger aria-label="Show">
        <Select.Value />
      </Select.Trigger>
      <Select.Portal>
        <Select.Content position="popper">
          <Select.Viewport>
            {Object.keys(FILTERS).map((name) => (
              <Select.Item key={name} value={name}>
                <Select.ItemText>{name}</Select.ItemText>
              </Select.Item>
            ))}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  );
}

function ClearCompleted({ onClear }) {
  return (
    <Dialog.Root>
      <Dialog.Trigger>Clear completed</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content>
          <Dialog.Title>Are you sure?</Dialog.Title>
          <Dialog.Description>They cannot be brought back.</Dialog.Description>
          <Dialog.Close>Keep</Dialog.Close>
          <Dialog.Close onClick={onClear}>Clear</Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function Todo({ todo, onChange, onDelete }) {
  return (
    <li>
      <Checkbox.Root
        aria-label={`Finish ${todo.title}`}
        checked={todo.done}
        onCheckedChange={(done) => onChange({ ...todo, done })}
      >
        <Checkbox.Indicator>x</Checkbox.Indicator>
      </Checkbox.Root>
      <span className="title">{todo.title}</span>
      <button className="destroy" onClick={onDelete}>
        Delete
      </button>
    </li>
  );
}

function App() {
  const [todos, setTodos] = useState([]);
  const [draft, setDraft] = useState("");
  const [filter, setFilter] = useState("All");
  function add(event) {
    event.preventDefault();
    setTodos([...todos, { title: draft, done: false }]);
    setDraft("");
  }
  return (
    <main>
      <h1>Todos</h1>
      <form onSubmit={add}>
        <input
          id="new"
          placeholder="What needs doing?"
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
        />
      </form>
      <ul>
        {todos.filter(FILTERS[filter]).map((todo) => (
          <Todo
            key={todo.title}
            todo={todo}
            onChange={(next) => setTodos(todos.map((each) => (each === todo ? next : each)))}
            onDelete={() => setTodos(todos.filter((each) => each !== todo))}
          />
        ))}
      </ul>
      <Filter value={filter} onChange={setFilter} />
      <ClearCompleted onClear={() => setTodos(todos.filter(FILTERS.Active))} />
    </main>
  );
}

createRoot(document.getElementById("root")).render(<App />);
