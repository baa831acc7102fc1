import { t } from "@lingui/core/macro";
import { Copy } from "lucide-react";
import { useSession } from "../api/session";
import { Action } from "../ui/Action";
import { TextField } from "../ui/Form";
import { toast } from "../ui/toasts";
import { draftsOf, useDraft } from "./drafts";

/** A draft that cannot be sent from here just now. It stays on screen, for its writer to copy. */
export function UnsentText({ place, label }: { place: string; label: string }) {
  const draft = useDraft(place);
  if (!draft.exists) return null;
  const text = [draft.title, draft.body].filter(Boolean).join("\n\n");
  const copy = () => navigator.clipboard.writeText(text).then(() => toast(t`Your text is copied.`));
  return (
    <div className="card padded form unsent">
      <TextField
        label={label}
        name="unsent"
        dir="auto"
        readOnly
        value={text}
        hint={t`It cannot be sent just now. This browser keeps it until you discard it or log out.`}
      />
      <div className="actions">
        {isSecureContext && (
          <Action run={copy}>
            <Copy /> {t`Copy`}
          </Action>
        )}
        <button
          className="button quiet"
          onClick={() => confirm(t`Discard this text?`) && draft.clear()}
        >
          {t`Discard`}
        </button>
      </div>
    </div>
  );
}

/** Edits in a topic whose posts are not among those on screen, as after a deletion or a split. */
export function UnsavedEdits({ topicId, shown }: { topicId: string; shown: { id: string }[] }) {
  const { viewer } = useSession();
  return Object.entries(draftsOf(viewer))
    .filter(
      ([place, draft]) =>
        draft?.editOf?.topicId === topicId && !shown.some(({ id }) => id === place),
    )
    .map(([place]) => (
      <UnsentText key={place} place={place} label={t`Your edit of a post that is not shown here`} />
    ));
}
