import { ArrowDown, ArrowUp } from "lucide-react";
import { useEffect, useRef } from "react";
import { Action } from "../ui/Action";

type Props = { label: string; load: () => Promise<void> };

/** What the reader is looking at stays where it is. */
export function Earlier({ label, load }: Props) {
  const loadInPlace = async () => {
    const first = document.querySelector("[data-item]");
    const top = first?.getBoundingClientRect().top ?? 0;
    await load();
    requestAnimationFrame(() => scrollBy(0, (first?.getBoundingClientRect().top ?? 0) - top));
  };
  return (
    <Action className="button more" run={loadInPlace}>
      <ArrowUp /> {label}
    </Action>
  );
}

/** Loads by itself as it comes near. Give it the end cursor as its `key`. */
export function Later({ label, load }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => entry?.isIntersecting && load(), {
      rootMargin: "600px",
    });
    observer.observe(button.current!);
    return () => observer.disconnect();
  }, [load]);
  return (
    <Action className="button more" ref={button} run={load}>
      <ArrowDown /> {label}
    </Action>
  );
}

export const NewDivider = ({ label }: { label: string }) => (
  <div className="divider" id="first-new">
    {label}
  </div>
);
