import { t } from "@lingui/core/macro";
import { Field } from "../ui/Form";

export const NewPassword = ({ label, name }: { label: string; name: string }) => (
  <Field
    label={label}
    name={name}
    type="password"
    required
    minLength={8}
    autoComplete="new-password"
    hint={t`At least 8 characters.`}
  />
);

export const PresentPassword = ({ label = t`Password`, name = "password" }) => (
  <Field label={label} name={name} type="password" required autoComplete="current-password" />
);
