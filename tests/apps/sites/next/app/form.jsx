"use client";
import { useActionState, useEffect, useState } from "react";
import { join } from "./actions.js";

function Problem({ text }) {
  return <p role="alert">{text}</p>;
}

export default function JoinForm() {
  const [problem, submit] = useActionState(join, "");
  const [ready, setReady] = useState(false);
  useEffect(() => setReady(true), []);
  return (
    <form action={submit}>
      <label>
        Name <input name="name" required />
      </label>
      <label>
        Plan{" "}
        <select name="plan">
          <option>Monthly</option>
          <option>Yearly</option>
        </select>
      </label>
      <button disabled={!ready}>Join</button>
      <Problem text={problem} />
    </form>
  );
}
