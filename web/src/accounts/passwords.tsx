import { Field } from "../ui/Form";

export const NewPassword = ({ label, name }: { label: string; name: string }) => (
  <Field
    label={label}
    name={name}
    type="password"
    required
    minLength={8}
    autoComplete="new-password"
    hint="At least 8 characters."
  />
);

export const PresentPassword = ({ label = "Password", name = "password" }) => (
  <Field label={label} name={name} type="password" required autoComplete="current-password" />
);
