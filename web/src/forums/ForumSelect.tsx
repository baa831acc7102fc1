import { t } from "@lingui/core/macro";
import { useState, type ComponentProps } from "react";
import { SelectField } from "../ui/Form";
import { useForums } from "./tree";

type Props = ComponentProps<typeof SelectField> & {
  /** The label of the choice of no forum. */
  none?: string;
  onChoose?: (forumId: string) => void;
  offer?: (forum: ReturnType<typeof useForums>[number]) => boolean;
};

export function ForumSelect({
  none,
  onChoose,
  offer = () => true,
  defaultValue = "",
  ...rest
}: Props) {
  // Held here, because the choices may come after the first drawing.
  const [value, setValue] = useState(defaultValue);
  const offered = useForums().filter(offer);
  return (
    <SelectField
      required={!none}
      value={value}
      onChange={({ target }) => {
        setValue(target.value);
        onChoose?.(target.value);
      }}
      {...rest}
    >
      <option value="">{none ?? t`Choose a forum`}</option>
      {/* Or a form that is sent before the choices have come would say "none". */}
      {value && !offered.some(({ id }) => id === value) && <option value={value}>…</option>}
      {offered.map(({ id, fullTitle }) => (
        <option key={id} value={id}>
          {fullTitle}
        </option>
      ))}
    </SelectField>
  );
}
