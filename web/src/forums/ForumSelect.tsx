import { useState, type ComponentProps } from "react";
import { SelectField } from "../ui/Form";
import { useForums } from "./tree";

type Props = ComponentProps<typeof SelectField> & {
  /** The label of the choice of no forum. */
  none?: string;
  offer?: (forum: ReturnType<typeof useForums>[number]) => boolean;
};

export function ForumSelect({ none, offer = () => true, defaultValue = "", ...rest }: Props) {
  // Held here, because the choices may come after the first drawing.
  const [value, setValue] = useState(defaultValue);
  return (
    <SelectField
      required={!none}
      value={value}
      onChange={(event) => setValue(event.target.value)}
      {...rest}
    >
      <option value="">{none ?? "Choose a forum"}</option>
      {useForums()
        .filter(offer)
        .map(({ id, fullTitle }) => (
          <option key={id} value={id}>
            {fullTitle}
          </option>
        ))}
    </SelectField>
  );
}
