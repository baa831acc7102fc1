import { Trans } from "@lingui/react/macro";
import type { OpenConversation } from "@readmark/client";
import { PersonLink } from "../ui/Person";
import { Time } from "../ui/Time";

type Props = { lines: OpenConversation["lines"]; after: string | null };

/** Who came and went after one message. `null` stands for before the first. */
export function Lines({ lines, after }: Props) {
  return lines
    .filter((line) => line.afterMessageId === after)
    .map(({ id, kind, member, addedBy, createdAt }) => (
      <p key={id} className="meta line">
        {kind === "LEFT" ? (
          <Trans>
            <PersonLink author={member} /> left
          </Trans>
        ) : addedBy ? (
          <Trans>
            <PersonLink author={addedBy} /> added <PersonLink author={member} />
          </Trans>
        ) : (
          <Trans>
            <PersonLink author={member} /> was added
          </Trans>
        )}{" "}
        · <Time value={createdAt} />
      </p>
    ));
}
