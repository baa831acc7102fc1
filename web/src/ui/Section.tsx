import type { ReactNode } from "react";

/** A card with its heading and explanation at the side. */
export function Section({
  title,
  about,
  children,
}: {
  title: string;
  about?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="card padded section">
      <header>
        <h2>{title}</h2>
        {about && <p className="meta">{about}</p>}
      </header>
      <div className="stack">{children}</div>
    </section>
  );
}
