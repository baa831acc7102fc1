import { navigate } from "wouter/use-browser-location";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";

const LogOut = graphql(`
  mutation LogOut {
    logOut {
      viewer {
        id
      }
    }
  }
`);

export function useLogOut() {
  const { mutate, changeCredential } = useSession();
  return async () => {
    await changeCredential(() => mutate(LogOut, {}));
    navigate("/");
  };
}
