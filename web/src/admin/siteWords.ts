/** For the form of the site, and for the audit log. */

import { msg } from "@lingui/core/macro";

export const REGISTRATION = {
  OPEN: msg`Anyone`,
  CONFIRMED_ADDRESS: msg`Anyone, who writes once their address is confirmed`,
  INVITATION: msg`Those with an invitation link`,
  CLOSED: msg`Nobody`,
};
