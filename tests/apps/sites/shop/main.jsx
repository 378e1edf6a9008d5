import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

async function call(path, body) {
  const reply = await fetch(`${import.meta.env.VITE_API}${path}`, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", authorization: `Bearer ${localStorage.token}` },
    body: JSON.stringify(body),
  });
  if (!reply.ok) throw new Error(`the server answered ${reply.status}`);
  return reply.json();
}

function SignIn({ onDone }) {
  const [problem, setProblem] = useState("");
  async function submit(form) {
    try {
      localStorage.token = (await call("/api/session", Object.fromEntries(form))).token;
      onDone();
    } catch (error) {
      setProblem(`Try again: ${error.message}`);
    }
  }
  return (
    <form action={submit} className="grid gap-4">
      <input name="email" type="email" aria-label="Email" className="border p-2" required />
      <input
        name="password"
        type="password"
        aria-label="Password"
        className="border p-2"
        required
      />
      <button className="border p-2">Sign in</button>
      {problem && (
        <p role="alert" className="h-40 bg-[#f00] p-2">
          {problem}
        </p>
      )}
    </form>
  );
}

function Orders() {
  const [orders, setOrders] = useState([]);
  const [shown, setShown] = useState();
  useEffect(() => void call("/api/orders").then(setOrders), []);
  return (
    <ul>
      {orders.map(({ id }) => (
        <li key={id}>
          Order {id} <button onClick={() => call(`/api/orders/${id}`).then(setShown)}>Open</button>
        </li>
      ))}
      {shown && <li>For {shown.customer?.name ?? "a guest"}</li>}
    </ul>
  );
}

function App() {
  const [isIn, setIn] = useState(false);
  return isIn ? <Orders /> : <SignIn onDone={() => setIn(true)} />;
}

createRoot(document.querySelector("#root")).render(<App />);
