import { plural, t } from "@lingui/core/macro";
import { navigate } from "wouter/use-browser-location";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { FormDialog, openDialog } from "../ui/Dialog";
import { draftsOf, forgetDrafts } from "../writing/drafts";

const LogOut = graphql(`
  mutation LogOut {
    logOut {
      viewer {
        id
      }
    }
  }
`);

/** The next person at this browser must find no unsent text, so it asks where there is some. */
export function useLogOut() {
  const { mutate, changeCredential, viewer } = useSession();
  async function logOut() {
    // First, since the session may end although its answer never comes.
    forgetDrafts();
    await changeCredential(() => mutate(LogOut, {}));
    navigate("/");
  }
  return () => {
    const drafts = Object.values(draftsOf(viewer)).filter(Boolean).length;
    if (!drafts) return logOut();
    openDialog(
      <FormDialog title={t`Log out`} submit={t`Discard and log out`} danger onSubmit={logOut}>
        <p>
          {plural(drafts, { one: "You have # unsent draft.", other: "You have # unsent drafts." })}{" "}
          {t`Logging out removes all drafts from this browser, so that nobody else can read them.`}
        </p>
      </FormDialog>,
    );
  };
}
