import { t } from "@lingui/core/macro";
import { useEffect, useEffectEvent, useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { MemberInput, useMemberIds, type Picked } from "../accounts/MemberPicker";
import { graphql } from "../api/graphql";
import { readmark } from "../api/readmark";
import { useSession } from "../api/session";
import { Form } from "../ui/Form";
import { Page } from "../ui/Page";
import { paths } from "../ui/paths";
import { Loading } from "../ui/states";
import { useDraft } from "../writing/drafts";
import { Editor } from "../writing/Editor";
import { inboxTrail } from "./participants";
import { useSendOnce } from "./sending";

const Existing = graphql(`
  query ConversationWith($authorIds: [ID!]!) {
    conversationWith(authorIds: $authorIds) {
      id
    }
  }
`);
const Start = graphql(`
  mutation StartConversation($input: StartConversationInput!) {
    startConversation(input: $input) {
      message {
        id
        isDeleted
        conversation {
          id
        }
      }
    }
  }
`);

export function NewConversation() {
  const [params] = useSearchParams();
  const to = params.getAll("to");
  // A link to someone else leads to another draft, so that no text changes its recipients.
  const place = ["new-conversation", ...to].join("\n");
  return (
    <Page title={t`New message`} trail={inboxTrail()}>
      <FirstMessage key={place} place={place} to={to} />
    </Page>
  );
}

function FirstMessage({ place, to }: { place: string; to: string[] }) {
  const { fetch, mutate } = useSession();
  const [, navigate] = useLocation();
  const memberIds = useMemberIds();
  const sendOnce = useSendOnce();
  const draft = useDraft(place);
  const [lastPicked, setPicked] = useState<Picked>({ names: to, typed: "" });
  const [isLooking, setLooking] = useState(to.length > 0 && !draft.exists);

  // A message has no title, so a draft's holds its recipients for as long as it has text.
  const picked: Picked = draft.title ? JSON.parse(draft.title) : lastPicked;
  function change(body: string, recipients: Picked) {
    setPicked(recipients);
    draft.change({ body, title: body && JSON.stringify(recipients) });
  }

  const open = (id: string) => navigate(paths.conversation(id), { replace: true });
  async function find() {
    const authorIds = await memberIds([...picked.names, picked.typed]);
    const { conversationWith } = await fetch(Existing, { authorIds });
    return { authorIds, existingId: conversationWith?.id };
  }

  const openExisting = useEffectEvent(async (signal: AbortSignal) => {
    // Sending looks again, and says what failed.
    const found = await find().catch(() => undefined);
    if (signal.aborted) return;
    if (found?.existingId) open(found.existingId);
    else setLooking(false);
  });
  useEffect(() => {
    const left = new AbortController();
    if (isLooking) void openExisting(left.signal);
    return () => left.abort();
  }, [isLooking]);

  async function start() {
    const { authorIds, existingId } = await find();
    const sent = await sendOnce(draft, existingId, async (text) => {
      if (!existingId)
        return (await mutate(Start, { input: { authorIds, ...text } })).startConversation.message;
      const { isDeleted } = await readmark.conversation(existingId).send(text);
      return { isDeleted, conversation: { id: existingId } };
    });
    draft.clear();
    open(sent.conversation.id);
  }

  if (isLooking) return <Loading />;
  return (
    <Form
      className="card padded"
      submit={t`Send`}
      onSubmit={start}
      aside={draft.exists && t`Draft saved`}
    >
      <MemberInput label={t`To`} picked={picked} onChange={(next) => change(draft.body, next)} />
      <Editor
        label={t`Your message`}
        draft={{ ...draft, change: ({ body = "" }) => change(body, picked) }}
      />
    </Form>
  );
}
