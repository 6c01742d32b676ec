// The settings page that lists and switches skills.

import type { ReactNode } from "react";
import useSWR from "swr";
import { api, call } from "../api/client";
import type { SkillInfo } from "../api/schema";
import { Note } from "../settings/Note";
import { Pending, Row, Section } from "../settings/rows";
import { useIsReadOnly, useScope } from "../settings/scope";
import { text as settingsText } from "../settings/text";
import { Untrusted } from "../settings/Untrusted";
import { useLayout } from "../state/layout";
import { toastError } from "../state/toasts";
import { formatCount } from "../text/format";
import { useText } from "../text/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Switch } from "../ui/Switch";
import { text } from "./text";

export function Skills(): ReactNode {
  const words = useText(text);
  const { scopes } = useText(settingsText);
  const isReadOnly = useIsReadOnly();
  const params = { query: useScope() };
  const { data, error, mutate } = useSWR(["skills", params], () =>
    call(api.GET("/api/skills", { params })),
  );
  if (!data) return <Pending error={error} onRetry={mutate} />;

  const turn = (skill: SkillInfo, enabled: boolean) => {
    const request = { params: { ...params, path: { id: skill.name } }, body: { enabled } };
    const items = data.items.map((one) => (one === skill ? { ...one, enabled } : one));
    mutate(call(api.PATCH("/api/skills/{id}", request)), {
      optimisticData: { ...data, items },
    }).catch(toastError);
  };
  const build = () => useLayout.setState({ isSkillBuilderOpen: true });
  return (
    <>
      <Section>
        <Row
          label={words.builder}
          description={words.about}
          control={() => (
            <Button disabled={isReadOnly} onClick={build}>
              {words.create}
            </Button>
          )}
        >
          {data.warnings.length > 0 &&
            data.warnings.map(({ name, path, problem }) => (
              <Note key={path} tone="warning">{`${name} (${path}): ${problem}`}</Note>
            ))}
        </Row>
        {data.untrusted.length > 0 && <Untrusted description={words.untrusted} />}
      </Section>
      <Section title={words.found(data.items.length)}>
        {data.items.map((skill) => (
          <Row
            key={skill.path}
            label={skill.name}
            description={skill.description}
            control={(naming) => (
              <>
                {skill.shadowed && <Badge tone="warning">{words.shadowed}</Badge>}
                {skill.manual && <Badge>{words.manual}</Badge>}
                <span title={skill.path}>
                  <Badge>
                    {scopes[skill.scope]} · {formatCount(skill.tokens)} tokens
                  </Badge>
                </span>
                <Switch
                  {...naming}
                  checked={skill.enabled && !skill.shadowed}
                  disabled={isReadOnly || skill.shadowed}
                  onChange={({ target }) => turn(skill, target.checked)}
                />
              </>
            )}
          />
        ))}
      </Section>
    </>
  );
}
