import type { MouseEvent } from "react";
import { Leaks } from "@/pages/Leaks";
import { Primes } from "@/pages/Primes";
import { Scene } from "@/pages/Scene";
import { SignIn } from "@/pages/SignIn";
import { Todos } from "@/pages/Todos";
import { navigate, useStore } from "@/store";

const PAGES = [
  { path: "/", title: "To-dos", about: "A list, a dialog and a store.", Page: Todos },
  { path: "/scene", title: "Scene", about: "Move with W, A, S and D.", Page: Scene },
  { path: "/primes", title: "Primes", about: "Slow on purpose, for the profiler.", Page: Primes },
  { path: "/leaks", title: "Leaks", about: "Three of these leak. Two do not.", Page: Leaks },
  { path: "/sign-in", title: "Account", about: "A form, a request and a secret.", Page: SignIn },
];

function follow(event: MouseEvent<HTMLAnchorElement>) {
  event.preventDefault();
  navigate(event.currentTarget.pathname);
}

export function Shell() {
  const current = useStore((state) => PAGES.find(({ path }) => path === state.path) ?? PAGES[0]);
  const email = useStore((state) => state.session?.email);
  return (
    <>
      <aside>
        <strong className="brand">Fieldwork</strong>
        <nav>
          {PAGES.map(({ path, title }) => (
            <a
              key={path}
              href={path}
              onClick={follow}
              aria-current={path === current.path && "page"}
            >
              {title}
            </a>
          ))}
        </nav>
        <small>{email ?? "Not signed in"}</small>
      </aside>
      <main>
        <header>
          <h1>{current.title}</h1>
          <p>{current.about}</p>
        </header>
        <current.Page />
      </main>
    </>
  );
}
