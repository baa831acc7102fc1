import { t } from "@lingui/core/macro";
import { createContext, use, useId, useState, type ComponentProps, type ReactNode } from "react";
import { fieldOf, messageOf } from "../api/errors";

/** What was entered, by the inputs' names. */
export type Values = {
  text: (name: string) => string;
  all: (name: string) => string[];
  isOn: (name: string) => boolean;
};

export type FormProps = {
  submit: string;
  onSubmit: (values: Values, form: HTMLFormElement) => unknown;
  onCancel?: () => void;
  danger?: boolean;
  className?: string;
  /** Shown beside the buttons. */
  aside?: ReactNode;
  children?: ReactNode;
};

const Failure = createContext<{ field: unknown; id: string } | null>(null);

/** It shows the error that `onSubmit` throws, and moves to the input that the error names. */
export function Form({
  submit,
  onSubmit,
  onCancel,
  danger,
  className = "",
  aside,
  children,
}: FormProps) {
  const [error, setError] = useState<unknown>();
  const [isBusy, setBusy] = useState(false);
  const errorId = useId();

  async function send(form: HTMLFormElement) {
    const data = new FormData(form);
    const text = (name: string) => String(data.get(name) ?? "");
    const all = (name: string) => data.getAll(name).map(String);
    setBusy(true);
    setError(undefined);
    try {
      await onSubmit({ text, all, isOn: (name) => data.has(name) }, form);
    } catch (failure) {
      setError(failure);
      const input = form.elements.namedItem(String(fieldOf(failure)));
      if (input instanceof HTMLElement) input.focus();
    }
    setBusy(false);
  }

  return (
    <form
      className={`form ${className}`}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy) void send(event.currentTarget);
      }}
    >
      <Failure value={{ field: fieldOf(error), id: errorId }}>{children}</Failure>
      {error !== undefined && (
        <p className="notice error" role="alert" id={errorId}>
          {messageOf(error)}
        </p>
      )}
      <div className="form-actions">
        <button className={danger ? "button destructive" : "button primary"} aria-busy={isBusy}>
          {submit}
        </button>
        {onCancel && (
          <button type="button" className="button quiet" onClick={onCancel}>
            {t`Cancel`}
          </button>
        )}
        {aside && <span className="form-aside">{aside}</span>}
      </div>
    </form>
  );
}

type Labelled = { label: string; name: string; hint?: ReactNode };

function labelled<Tag extends "input" | "textarea" | "select">(tag: Tag) {
  const Control = tag as "input";
  return function Labelled({ label, hint, ...rest }: Labelled & ComponentProps<Tag>) {
    const id = useId();
    const failure = use(Failure);
    const isInvalid = failure?.field === rest.name;
    return (
      <div className="field">
        <label htmlFor={id}>{label}</label>
        <Control
          id={id}
          dir={tag === "select" ? undefined : "auto"}
          aria-invalid={isInvalid}
          aria-describedby={isInvalid ? failure.id : hint ? `${id}-hint` : undefined}
          {...(rest as ComponentProps<"input">)}
        />
        {hint && <small id={`${id}-hint`}>{hint}</small>}
      </div>
    );
  };
}

export const Field = labelled("input");
export const TextField = labelled("textarea");
export const SelectField = labelled("select");

export function Checkbox({ label, hint, ...rest }: Labelled & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      <span>
        <bdi>{label}</bdi>
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}
