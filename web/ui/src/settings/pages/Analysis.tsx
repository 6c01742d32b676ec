// Python, code mode and the browser check: their settings, and what they would use on this machine.

import type { ReactNode } from "react";
import useSWR from "swr";
import { api, call } from "../../api/client";
import { defineText, useText } from "../../text/text";
import { Badge } from "../../ui/Badge";
import { Pending, Row, Section } from "../rows";
import { useScope } from "../scope";
import { HostSettings } from "./HostSettings";

export function Analysis(): ReactNode {
  const words = useText(text);
  const query = useScope();
  const { data, error, mutate } = useSWR(["engines", query], () =>
    call(api.GET("/api/forge", { params: { query } })),
  );
  return (
    <>
      <HostSettings only="Analysis" />
      <Section title={words.here}>
        {!data && <Pending error={error} onRetry={mutate} />}
        {data &&
          (["python", "sandbox", "browser"] as const).map((engine) => (
            <Row
              key={engine}
              label={words.names[engine]}
              description={data[engine] ?? words.advice[engine]}
              control={() => (
                <Badge tone={data[engine] ? "success" : "warning"}>
                  {data[engine] ? words.found : words.missing}
                </Badge>
              )}
            />
          ))}
        {data && (
          <Row label={words.packages} description={data.packages.join(", ") || words.noPackages} />
        )}
      </Section>
    </>
  );
}

const text = defineText(
  {
    here: "On this machine",
    names: { python: "Interpreter", sandbox: "Sandbox", browser: "Browser" },
    advice: {
      python: "Install Python 3, or set analysis.python.",
      sandbox: "Python would run with all your rights. On Linux, install bubblewrap.",
      browser: "Install Chromium, Chrome or Edge, or set forge.browser.program.",
    },
    found: "Found",
    missing: "Missing",
    packages: "Python packages",
    noPackages: "None has been installed. The model can ask you for one.",
  },
  {
    here: "En esta máquina",
    names: { python: "Intérprete", sandbox: "Aislamiento", browser: "Navegador" },
    advice: {
      python: "Instala Python 3 o define analysis.python.",
      sandbox: "Python se ejecutaría con todos tus permisos. En Linux, instala bubblewrap.",
      browser: "Instala Chromium, Chrome o Edge, o define forge.browser.program.",
    },
    found: "Disponible",
    missing: "Falta",
    packages: "Paquetes de Python",
    noPackages: "No se ha instalado ninguno. El modelo puede pedirte uno.",
  },
);
