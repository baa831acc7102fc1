import { t } from "@lingui/core/macro";
import { useEffect, useId, useState, type KeyboardEvent } from "react";
import { useQuery } from "urql";
import { AuthorFields, type Author } from "../api/fragments";
import { graphql } from "../api/graphql";
import { Avatar } from "../ui/Person";

const Suggest = graphql(
  `
    query SuggestMembers($prefix: String!) {
      suggestMembers(prefix: $prefix) {
        ...AuthorFields
      }
    }
  `,
  [AuthorFields],
);

/** Members whose names start with `prefix`: a list to show, and what its input needs. */
export function useSuggestions(prefix: string, pick: (author: Author) => void) {
  const id = useId();
  const [active, setActive] = useState(0);
  const [dismissed, setDismissed] = useState("");
  const [asked, setAsked] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setAsked(prefix), 120);
    return () => clearTimeout(timer);
  }, [prefix]);
  const [{ data, fetching }] = useQuery({
    query: Suggest,
    variables: { prefix: asked },
    pause: !asked,
  });
  const isWanted = prefix && prefix === asked && prefix !== dismissed && !fetching;
  const members = (isWanted && data?.suggestMembers.slice(0, 6)) || [];
  const chosen = members[active % members.length];

  function onKeyDown(event: KeyboardEvent) {
    if (!chosen || event.ctrlKey || event.metaKey) return;
    if (event.key === "ArrowDown") setActive(active + 1);
    else if (event.key === "ArrowUp") setActive(active + members.length - 1);
    else if (event.key === "Enter" || event.key === "Tab") pick(chosen);
    else if (event.key === "Escape") setDismissed(prefix);
    else return;
    event.preventDefault();
  }

  return {
    input: {
      onKeyDown,
      "aria-autocomplete": "list" as const,
      "aria-controls": chosen && id,
      "aria-activedescendant": chosen && id + chosen.id,
    },
    list: chosen && (
      <ul className="suggestions" role="listbox" id={id} aria-label={t`Members`}>
        {members.map((member) => (
          <li
            key={member.id}
            id={id + member.id}
            role="option"
            aria-selected={member === chosen}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => pick(member)}
          >
            <Avatar author={member} size="small" /> <bdi>{member.name}</bdi>
          </li>
        ))}
      </ul>
    ),
  };
}
