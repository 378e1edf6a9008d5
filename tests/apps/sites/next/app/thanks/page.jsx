export default async function Thanks({ searchParams }) {
  const { name, plan } = await searchParams;
  return (
    <main style={{ position: "fixed", inset: 0, background: "#0000ff", color: "#fff" }}>
      <h1>
        Welcome, {name} ({plan})
      </h1>
    </main>
  );
}
