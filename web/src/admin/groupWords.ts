import { t } from "@lingui/core/macro";

/** The server has the built-in groups in English. */
const builtIn = () =>
  new Map([
    ["everyone", { name: t`everyone`, description: t`Guests and members.` }],
    ["members", { name: t`members`, description: t`Everyone who is logged in.` }],
    [
      "staff",
      {
        name: t`staff`,
        description: t`They moderate every forum that they may read, and can ban. Admins are staff.`,
      },
    ],
  ]);

export const groupName = (name: string) => builtIn().get(name)?.name ?? name;

export const groupDescription = (group: { name: string; description: string }) =>
  (builtIn().get(group.name) ?? group).description;
