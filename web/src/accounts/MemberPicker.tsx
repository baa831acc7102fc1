import { t } from "@lingui/core/macro";
import { X } from "lucide-react";
import { useState, type KeyboardEvent } from "react";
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

/** The names that were chosen, and what is being typed. */
export type Picked = { names: string[]; typed: string };
type Labels = { label: string; hint?: string };

/** Any number of members, for a `Form`. `usePickedMembers` gives their ids. */
export function MemberPicker({ initial = [], ...labels }: Labels & { initial?: string[] }) {
  const [picked, setPicked] = useState<Picked>({ names: initial, typed: "" });
  return <MemberInput {...labels} picked={picked} onChange={setPicked} />;
}

type InputProps = Labels & { picked: Picked; onChange: (picked: Picked) => void };

export function MemberInput({ label, hint, picked: { names, typed }, onChange }: InputProps) {
  const add = (name: string) => onChange({ names: [...new Set([...names, name])], typed: "" });
  const suggestions = useSuggestions(typed.trim(), ({ name }) => add(name));

  /** Enter adds a name, whether or not suggestions have come. It never submits the form. */
  function onKeyDown(event: KeyboardEvent) {
    suggestions.input.onKeyDown(event);
    if (event.key !== "Enter" || event.defaultPrevented) return;
    event.preventDefault();
    if (typed.trim()) add(typed.trim());
  }

  return (
    <div className="picker">
      <Field
        {...suggestions.input}
        label={label}
        hint={hint}
        name="member"
        placeholder={t`Type a member's name`}
        autoComplete="off"
        maxLength={40}
        value={typed}
        onChange={(event) => onChange({ names, typed: event.target.value })}
        onKeyDown={onKeyDown}
        enterKeyHint="enter"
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
            aria-label={t`Remove ${name}`}
            onClick={() => onChange({ names: names.filter((other) => other !== name), typed })}
          >
            <bdi>{name}</bdi> <X />
          </button>
        ))}
      </div>
    </div>
  );
}

export function useMemberIds() {
  const { fetch } = useSession();
  const idOf = async (name: string) => {
    const { member } = await fetch(Member, { name });
    if (!member) throw new Error(t`No member is called “${name}”.`);
    return member.id;
  };
  return async (names: string[]) => {
    const given = names.map((name) => name.trim()).filter(Boolean);
    return [...new Set(await Promise.all(given.map(idOf)))];
  };
}

/** A name that was typed in full counts too. */
export function usePickedMembers() {
  const memberIds = useMemberIds();
  return ({ all }: Values) => memberIds(all("member"));
}
