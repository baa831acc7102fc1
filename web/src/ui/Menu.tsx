import { Ellipsis, type LucideIcon } from "lucide-react";
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { attempt } from "./toasts";

type Props = { label: string; trigger?: ReactNode; className?: string; children: ReactNode };

/** A button that discloses a list of actions or links. */
export function Menu({
  label,
  trigger = <Ellipsis />,
  className = "button icon quiet",
  children,
}: Props) {
  const [isOpen, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    if (!isOpen) return;
    const closed = new AbortController();
    const leave = (event: Event) => root.current!.contains(event.target as Node) || setOpen(false);
    document.addEventListener("pointerdown", leave, closed);
    document.addEventListener("focusin", leave, closed);
    root.current!.lastElementChild!.scrollIntoView({ block: "nearest" });
    return () => closed.abort();
  }, [isOpen]);

  const close = () => {
    setOpen(false);
    button.current!.focus({ preventScroll: true });
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (!isOpen) return;
    if (event.key === "Escape") close();
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const items = [...root.current!.querySelectorAll<HTMLElement>(".menu-items > :is(a, button)")];
    const at = items.indexOf(event.target as HTMLElement);
    items.at(event.key === "ArrowDown" ? (at + 1) % items.length : Math.max(at, 0) - 1)?.focus();
  };

  return (
    <div className="menu" ref={root} onKeyDown={onKeyDown}>
      <button
        type="button"
        ref={button}
        className={className}
        aria-label={label}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {trigger}
      </button>
      {isOpen && (
        <div className="menu-items" onClick={close}>
          {children}
        </div>
      )}
    </div>
  );
}

type ItemProps = { icon: LucideIcon; run: () => unknown; danger?: boolean; children: ReactNode };

export function MenuItem({ icon: Icon, run, danger, children }: ItemProps) {
  return (
    <button type="button" className={danger ? "danger" : undefined} onClick={() => attempt(run)}>
      <Icon />
      <span>{children}</span>
    </button>
  );
}
