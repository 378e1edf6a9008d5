"use server";
import { redirect } from "next/navigation";

export async function join(_, form) {
  if (form.get("name") === "Root") return "That name is taken";
  redirect(`/thanks?${new URLSearchParams({ name: form.get("name"), plan: form.get("plan") })}`);
}
