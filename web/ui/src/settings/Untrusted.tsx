// Says that a project's own files are being ignored, and offers to review them.

import type { ReactNode } from "react";
import { useLayout } from "../state/layout";
import { useText } from "../text/text";
import { Button } from "../ui/Button";
import { Row } from "./rows";
import { useScope } from "./scope";
import { text } from "./text";

export function Untrusted({ description }: { description: string }): ReactNode {
  const words = useText(text);
  const { workspace } = useScope();
  const review = () => useLayout.setState({ settings: undefined, trustQuestion: workspace });
  return (
    <Row
      label={words.untrusted}
      description={description}
      control={() => workspace && <Button onClick={review}>{words.review}</Button>}
    />
  );
}
