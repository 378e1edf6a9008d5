import Link from "next/link";
import JoinForm from "./form.jsx";

export default function Home() {
  return (
    <main>
      <nav>
        <Link href="/">Join</Link>
      </nav>
      <h1>Join the club</h1>
      <JoinForm />
    </main>
  );
}
