import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import type { VariablesOf } from "gql.tada";
import { MailX } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "wouter";
import { reasonOf } from "../api/errors";
import { graphql } from "../api/graphql";
import { always, useLiveQuery } from "../api/hooks";
import { useSession } from "../api/session";
import { Checkbox, Form, SelectField } from "../ui/Form";
import { Page } from "../ui/Page";
import { Section } from "../ui/Section";
import { Empty, Loaded } from "../ui/states";
import { attempt, toast } from "../ui/toasts";
import { Verbatim } from "../ui/Verbatim";
import { EndedLink } from "./mailedLinks";

const Choices = graphql(`
  query MailChoices {
    viewer {
      id
      canReceiveMail
      email
      isEmailConfirmed
      mailsNotifications
      mailsMessageText
      mailDigest
    }
  }
`);
const Update = graphql(`
  mutation UpdateMailSettings($input: UpdateMailSettingsInput!) {
    updateMailSettings(input: $input) {
      viewer {
        id
        mailsNotifications
        mailsMessageText
        mailDigest
      }
    }
  }
`);
const Unsubscribe = graphql(`
  mutation Unsubscribe($token: String!) {
    unsubscribe(input: { token: $token }) {
      wasDigest
    }
  }
`);

type Input = VariablesOf<typeof Update>["input"];

export function MailSettings() {
  const { mutate } = useSession();
  const query = useLiveQuery({ query: Choices }, always);
  const save = (input: Input) =>
    attempt(async () => {
      await mutate(Update, { input });
      toast(t`Your choice is saved.`);
    });
  return (
    <Loaded query={query}>
      {({ viewer }) => (
        <Section title={t`Mail`} about={t`You are never mailed about what you have already read.`}>
          <div className="form">
            {!viewer.canReceiveMail ? (
              <p className="notice">{t`This forum sends no mail.`}</p>
            ) : viewer.isEmailConfirmed ? (
              <p>
                <Trans>
                  It goes to <Verbatim text={viewer.email} />.
                </Trans>
              </p>
            ) : (
              <p className="notice">
                <Trans>
                  No mail is sent until you have{" "}
                  <Link href="/settings/account">confirmed an address</Link>.
                </Trans>
              </p>
            )}
            <Checkbox
              label={t`Mail me what stays unread`}
              hint={t`Mentions, private messages, and news of the topics and forums that you watch.`}
              name="mailsNotifications"
              checked={viewer.mailsNotifications}
              onChange={({ target }) => save({ mailsNotifications: target.checked })}
            />
            <Checkbox
              label={t`Include the text of private messages`}
              hint={t`Anyone who can read your mail can then read them.`}
              name="mailsMessageText"
              disabled={!viewer.mailsNotifications}
              checked={viewer.mailsMessageText}
              onChange={({ target }) => save({ mailsMessageText: target.checked })}
            />
            <SelectField
              label={t`Digest of your new topics`}
              hint={t`None is sent while nothing is new for you.`}
              name="mailDigest"
              value={viewer.mailDigest}
              onChange={({ target }) => save({ mailDigest: target.value as Input["mailDigest"] })}
            >
              <option value="NEVER">{t`Never`}</option>
              <option value="DAILY">{t`Daily`}</option>
              <option value="WEEKLY">{t`Weekly`}</option>
            </SelectField>
          </div>
        </Section>
      )}
    </Loaded>
  );
}

/** It takes a click, because link scanners open every address in a mail. */
export function UnsubscribePage() {
  const { mutate } = useSession();
  const token = useSearchParams()[0].get("token") ?? "";
  const [outcome, setOutcome] = useState<"digest" | "notifications" | "refused">();
  async function leave() {
    try {
      const { wasDigest } = (await mutate(Unsubscribe, { token })).unsubscribe;
      setOutcome(wasDigest ? "digest" : "notifications");
    } catch (error) {
      if (reasonOf(error) !== "LINK_ENDED") throw error;
      setOutcome("refused");
    }
  }
  return (
    <Page title={t`Unsubscribe`} narrow>
      {outcome === "refused" ? (
        <EndedLink href="/settings/mail">{t`Turn mail off in Settings`}</EndedLink>
      ) : outcome ? (
        <Empty icon={MailX} title={t`You are unsubscribed`}>
          <p role="status">
            {outcome === "digest"
              ? t`You get no more digests.`
              : t`You get no more mails about notifications and messages.`}
          </p>
          <Link href="/settings/mail">{t`Mail settings`}</Link>
        </Empty>
      ) : (
        <Form className="card padded" submit={t`Unsubscribe`} onSubmit={leave}>
          <p>{t`Stop mails like the one that brought you here. You need not log in.`}</p>
        </Form>
      )}
    </Page>
  );
}
