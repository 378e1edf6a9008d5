import { useState, type SubmitEvent } from "react";
import { store, useStore } from "@/store";

async function signIn(form: FormData) {
  const response = await fetch("/api/session", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(Object.fromEntries(form)),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  store.setState({ session: reply });
}

function SignInForm() {
  const [problem, setProblem] = useState("");
  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    signIn(new FormData(event.currentTarget)).catch((error) => setProblem(error.message));
  }
  return (
    <form className="card narrow" onSubmit={submit}>
      <label>
        Email
        <input
          name="email"
          type="email"
          required
          autoComplete="username"
          placeholder="you@example.com"
        />
      </label>
      <label>
        Password
        <input name="password" type="password" required autoComplete="current-password" />
      </label>
      {problem && <p role="alert">{problem}</p>}
      <button className="primary">Sign in</button>
      <small>Any address will do. The password is in api.ts.</small>
    </form>
  );
}

export function SignIn() {
  const session = useStore((state) => state.session);
  if (!session) return <SignInForm />;
  return (
    <section className="card row">
      <h2 role="status">Signed in as {session.email}</h2>
      <button onClick={() => store.setState({ session: null })}>Sign out</button>
    </section>
  );
}
