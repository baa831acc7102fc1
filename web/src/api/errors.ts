import { CombinedError } from "urql";

function extension(error: unknown, name: string) {
  return error instanceof CombinedError ? error.graphQLErrors[0]?.extensions[name] : undefined;
}

export const codeOf = (error: unknown) => extension(error, "code");

/** The input that a BAD_INPUT error is about. */
export const fieldOf = (error: unknown) => extension(error, "field");

/** The API's messages are written for people, so they are shown as they come. */
export function messageOf(error: unknown): string {
  if (error instanceof CombinedError) {
    return (
      error.graphQLErrors[0]?.message ??
      "The forum cannot be reached. Check your connection and try again."
    );
  }
  return error instanceof Error ? error.message : String(error);
}
