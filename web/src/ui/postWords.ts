import { t } from "@lingui/core/macro";
import { bytes } from "./format";

/** What the web client and the embedded thread add to a post's text. */
export const postWords = {
  image: (description: string) => (description ? t`Image: ${description}` : t`Image`),
  missingUpload: (description: string) =>
    description ? t`${description} (not available)` : t`A file (not available)`,
  fileSize: bytes,
  copy: () => t`Copy`,
  copied: () => t`Copied`,
};
