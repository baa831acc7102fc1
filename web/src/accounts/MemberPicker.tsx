import { X } from "lucide-react";
import { useState } from "react";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Field, type Values } from "../ui/Form";
import { useSuggestions } from "../writing/suggestions";

const Member = graphql(`
  query Member($name: String!) {
    member(name: $name) {
      id
    }
  }
`);

type Props = { label: string; hint?: string; initial?: string[] };

/** Any number of members, for a `Form`. `usePickedMembers` gives their ids. */
export function MemberPicker({ label, hint, initial = [] }: Props) {
  const [names, setNames] = useState(initial);
  const [typed, setTyped] = useState("");
  const suggestions = useSuggestions(typed.trim(), ({ name }) => {
    setNames([...new Set([...names, name])]);
    setTyped("");
  });
  return (
    <div className="picker">
      <Field
        {...suggestions.input}
        label={label}
        hint={hint}
        name="member"
        placeholder="Type a member's name"
        autoComplete="off"
        maxLength={40}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      {suggestions.list}
      {names.map((name) => (
        <input key={name} type="hidden" name="member" value={name} />
      ))}
      <div className="chips">
        {names.map((name) => (
          <button
            key={name}
            type="button"
            className="chip"
            aria-label={`Remove ${name}`}
            onClick={() => setNames(names.filter((other) => other !== name))}
          >
            <bdi>{name}</bdi> <X />
          </button>
        ))}
      </div>
    </div>
  );
}

/** A name that was typed in full counts too. */
export function usePickedMembers() {
  const { fetch } = useSession();
  const idOf = async (name: string) => {
    const { member } = await fetch(Member, { name });
    if (!member) throw new Error(`No member is called “${name}”.`);
    return member.id;
  };
  return async ({ all }: Values) => {
    const names = all("member").map((name) => name.trim());
    return [...new Set(await Promise.all(names.filter(Boolean).map(idOf)))];
  };
}
