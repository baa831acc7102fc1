import { t } from "@lingui/core/macro";
import { X } from "lucide-react";
import { Suspense, useEffect, useId, useRef, type ReactNode } from "react";
import { useLocation } from "wouter";
import { Store, useStore } from "../api/store";
import { Form, type FormProps } from "./Form";

const current = new Store<ReactNode>(null);

/** Shows a `Dialog` or a `FormDialog`, until it closes or the page changes. */
export const openDialog = (dialog: ReactNode) => current.set(dialog);

const closeDialog = () => document.querySelector("dialog")?.close();

export function Dialogs() {
  const [path] = useLocation();
  useEffect(() => () => current.set(null), [path]);
  return <Suspense>{useStore(current)}</Suspense>;
}

export function Dialog({ title, children }: { title: string; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={() => current.set(null)}>
      <h2 id={titleId}>{title}</h2>
      {children}
      <button className="button icon quiet close" aria-label={t`Close`} onClick={closeDialog}>
        <X />
      </button>
    </dialog>
  );
}

export function FormDialog({ title, onSubmit, ...form }: FormProps & { title: string }) {
  return (
    <Dialog title={title}>
      <Form
        {...form}
        onCancel={closeDialog}
        onSubmit={async (...entered) => {
          await onSubmit(...entered);
          closeDialog();
        }}
      />
    </Dialog>
  );
}
