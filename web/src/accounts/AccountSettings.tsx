import { t } from "@lingui/core/macro";
import { Download } from "lucide-react";
import { useQuery } from "urql";
import { navigate } from "wouter/use-browser-location";
import { graphql } from "../api/graphql";
import { always, useLiveQuery } from "../api/hooks";
import { useSession } from "../api/session";
import { Action } from "../ui/Action";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Field, Form, TextField, type Values } from "../ui/Form";
import { Section } from "../ui/Section";
import { Loaded } from "../ui/states";
import { toast } from "../ui/toasts";
import { forgetDrafts } from "../writing/drafts";
import { AvatarSetting } from "./AvatarSetting";
import { LinkedLogins } from "./LinkedLogins";
import { NewPassword, PresentPassword } from "./passwords";
import { Proof, useWaysIn } from "./signOn";

const AccountFields = graphql(`
  fragment AccountFields on Viewer {
    id
    email
    isEmailConfirmed
    pendingEmail
    canReceiveMail
    author {
      id
      about
    }
  }
`);
const Account = graphql(
  `
    query Account {
      viewer {
        ...AccountFields
      }
    }
  `,
  [AccountFields],
);
const UpdateProfile = graphql(
  `
    mutation UpdateProfile($about: String!) {
      updateProfile(input: { about: $about }) {
        viewer {
          ...AccountFields
        }
      }
    }
  `,
  [AccountFields],
);
const ChangeEmail = graphql(
  `
    mutation ChangeEmail($input: ChangeEmailInput!) {
      changeEmail(input: $input) {
        viewer {
          ...AccountFields
        }
      }
    }
  `,
  [AccountFields],
);
const Resend = graphql(`
  mutation Resend {
    resendConfirmation {
      viewer {
        id
      }
    }
  }
`);
const ChangePassword = graphql(`
  mutation ChangePassword($input: ChangePasswordInput!) {
    changePassword(input: $input) {
      viewer {
        id
      }
    }
  }
`);
const Export = graphql(`
  mutation Export {
    exportData {
      json
    }
  }
`);
const Erase = graphql(`
  mutation Erase($password: String!) {
    eraseAccount(input: { password: $password }) {
      viewer {
        id
      }
    }
  }
`);

export function ProfileSetting() {
  const { mutate } = useSession();
  const query = useQuery({ query: Account });
  async function save({ text }: Values) {
    // An untouched text must not replace what was saved on another device meanwhile.
    if (text("about") !== query[0].data?.viewer.author?.about)
      await mutate(UpdateProfile, { about: text("about") });
    toast(t`Your profile is saved.`);
  }
  return (
    <Loaded query={query}>
      {({ viewer }) => (
        <Section title={t`Profile`} about={t`Anyone can read it.`}>
          <AvatarSetting />
          <Form submit={t`Save profile`} onSubmit={save}>
            <TextField label={t`About you`} name="about" defaultValue={viewer.author?.about} />
          </Form>
        </Section>
      )}
    </Loaded>
  );
}

export const AccountSettings = () => (
  <>
    <EmailSetting />
    <PasswordSetting />
    <LinkedLogins />
    <DataSetting />
  </>
);

function EmailSetting() {
  const { mutate } = useSession();
  const query = useLiveQuery({ query: Account }, always);
  async function save({ text }: Values, form: HTMLFormElement) {
    const input = { email: text("email"), password: text("password") };
    const { viewer } = (await mutate(ChangeEmail, { input })).changeEmail;
    if (form.password) form.password.value = "";
    toast(viewer.pendingEmail ? t`Check the mail at your new address.` : t`Your address is saved.`);
  }
  async function resend() {
    await mutate(Resend, {});
    toast(t`Another link is on its way.`);
  }
  return (
    <Loaded query={query}>
      {({ viewer: { email, pendingEmail, isEmailConfirmed, canReceiveMail } }) => (
        <Section
          title={t`E-mail`}
          about={t`Nobody else sees it. It serves for password resets and the mail that you choose.`}
        >
          {(pendingEmail || (email && !isEmailConfirmed)) && canReceiveMail && (
            <p className="notice">
              {pendingEmail
                ? t`Open the link that was mailed to ${pendingEmail}. Until then your address is ${email ?? ""}; save that again to keep it.`
                : t`Open the link that was mailed to you to confirm this address.`}{" "}
              <Action className="text-button" run={resend}>
                {t`Send another`}
              </Action>
            </p>
          )}
          <Form submit={t`Save address`} onSubmit={save}>
            <Field
              label={t`E-mail address`}
              name="email"
              type="email"
              defaultValue={pendingEmail ?? email ?? ""}
              hint={t`Leave it empty to remove it.`}
            />
            <Proof />
          </Form>
        </Section>
      )}
    </Loaded>
  );
}

function PasswordSetting() {
  const { mutate } = useSession();
  async function save({ text }: Values, form: HTMLFormElement) {
    await mutate(ChangePassword, {
      input: { currentPassword: text("currentPassword"), newPassword: text("newPassword") },
    });
    form.reset();
    toast(t`Your password is changed.`);
  }
  if (useWaysIn()?.viewer.hasPassword === false) return null;
  return (
    <Section title={t`Password`} about={t`Changing it logs your other devices out.`}>
      <Form submit={t`Change password`} onSubmit={save}>
        <PresentPassword label={t`Current password`} name="currentPassword" />
        <NewPassword label={t`New password`} name="newPassword" />
      </Form>
    </Section>
  );
}

function DataSetting() {
  const { mutate, changeCredential } = useSession();
  async function download() {
    const { exportData } = await mutate(Export, {});
    const href = URL.createObjectURL(new Blob([exportData.json], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: "readmark-export.json" }).click();
    URL.revokeObjectURL(href);
  }
  async function erase({ text }: Values) {
    await changeCredential(() => mutate(Erase, { password: text("password") }));
    forgetDrafts();
    navigate("/");
    toast(t`Your account is erased.`);
  }
  const eraseDialog = (
    <FormDialog title={t`Erase your account`} submit={t`Erase for good`} danger onSubmit={erase}>
      <p>{t`Your name, your address and all that you wrote are removed. This cannot be undone.`}</p>
      <p>
        {t`Where others have quoted you or written your name, that is part of their posts, and stays.`}
      </p>
      <Proof />
    </FormDialog>
  );
  return (
    <Section title={t`Your data`} about={t`All that you wrote, and what is stored about you.`}>
      <div className="actions">
        <Action run={download}>
          <Download /> {t`Download`}
        </Action>
        <button className="button danger" onClick={() => openDialog(eraseDialog)}>
          {t`Erase account`}
        </button>
      </div>
    </Section>
  );
}
