import { t } from "@lingui/core/macro";
import { Field } from "./Form";

/** A secret that the server cannot show again, ready to be copied. */
export function ShownOnce({ label, secret }: { label: string; secret: string }) {
  return (
    <Field
      key={secret}
      label={label}
      name="secret"
      value={secret}
      readOnly
      autoFocus
      onFocus={(event) => event.target.select()}
      hint={t`Copy it now. It is not shown again.`}
    />
  );
}
