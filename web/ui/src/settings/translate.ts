// The host words its settings in English. What is not known here keeps the host's words.

import type { Setting, SettingChoice } from "../api/schema";
import type { Language } from "../state/preferences";
import { defineText } from "../text/text";

interface Translations {
  rows: Record<string, [label: string, description: string]>;
  categories: Record<string, string>;
  choices: Record<string, string>;
}

export function translateSetting(setting: Setting, language: Language): Setting {
  const { rows, categories, choices } = translations[language];
  const [label, description] = lookUp(rows, setting.key) ?? [setting.label, setting.description];
  const translateChoice = ({ value, label }: SettingChoice): SettingChoice => {
    if (typeof value === "number" && label === String(value))
      return { value, label: value.toLocaleString(language) };
    const words = lookUp(choices, label) ?? label;
    return { value, label: words.charAt(0).toUpperCase() + words.slice(1) };
  };
  return {
    ...setting,
    label,
    description,
    category: lookUp(categories, setting.category) ?? setting.category,
    value: translateChoice(setting.value),
    choices: setting.choices.map(translateChoice),
  };
}

function lookUp<T>(table: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

const translations = defineText<Translations>(
  { rows: {}, categories: {}, choices: {} },
  {
    rows: {
      "agents.effort": [
        "Esfuerzo",
        "Cuánto razona el modelo en las sesiones que no eligen su propio esfuerzo.",
      ],
      "agents.active": [
        "Agente predeterminado",
        "El agente con el que empiezan las sesiones nuevas.",
      ],
      "analysis.enabled": [
        "Python",
        "Deja que el modelo ejecute Python para un análisis, con tu aprobación.",
      ],
      "analysis.isolation": [
        "Python aislado",
        "Donde no hay aislamiento, obligatorio se niega a ejecutarlo y preferido lo avisa.",
      ],
      "analysis.timeoutMs": [
        "Tiempo por script",
        "Cuánto puede tardar Python, salvo que la llamada pida más.",
      ],
      "analysis.retentionDays": [
        "Días que se guardan los artefactos",
        "Después se borra el contenido de los artefactos y de las tablas adjuntas.",
      ],
      "forge.javascript.enabled": [
        "Modo código",
        "Deja que el modelo encadene sus llamadas en JavaScript.",
      ],
      "forge.guides.enabled": [
        "Guías",
        "Deja que el modelo lea guías breves de estas herramientas.",
      ],
      "forge.browser.enabled": [
        "Prueba en el navegador",
        "Deja que el modelo abra sus páginas en tu Chromium, con tu aprobación.",
      ],
      "pluginHooks.timeoutMs": [
        "Tiempo por gancho",
        "Cuánto puede tardar un gancho, salvo que tenga su propio límite.",
      ],
      "titles.auto": [
        "Títulos de sesión",
        "Pide al modelo un título para cada sesión, en vez de usar el inicio del mensaje.",
      ],
      "compaction.auto": [
        "Compactación automática",
        "Resume el historial cuando llena la ventana hasta el umbral.",
      ],
      "compaction.threshold": [
        "Umbral de compactación",
        "Cuánto puede llenarse la ventana antes de resumir el historial.",
      ],
      "compaction.keepTurns": [
        "Turnos intactos",
        "Los últimos turnos que la compactación deja como están, si caben.",
      ],
      "compaction.maxOutputTokens": [
        "Tamaño del resumen",
        "El máximo de tokens en el resumen de una compactación.",
      ],
      "context.claudeMdFallback": [
        "Leer CLAUDE.md",
        "Usa CLAUDE.md en las carpetas que no tienen AGENTS.md.",
      ],
      "context.maxBytes": [
        "Tamaño de las instrucciones",
        "El máximo de bytes de archivos AGENTS.md que se añaden de una vez.",
      ],
      "context.governor": [
        "Regulador de contexto",
        "Abrevia los resultados obsoletos y conserva tus instrucciones al compactar. En sombra solo mide.",
      ],
      "builtinPlugins.memory.enabled": [
        "Memoria",
        "Guarda recuerdos y los recupera en sesiones posteriores.",
      ],
      "builtinPlugins.memory.injectBudgetTokens": [
        "Memoria al empezar",
        "El máximo de tokens de recuerdos con que empieza una sesión.",
      ],
      "websearch.provider": [
        "Búsqueda web",
        "Quién responde a las búsquedas del modelo. Tavily, Brave y SerpApi necesitan una clave, y SearXNG una dirección.",
      ],
      "limits.maxTurns": [
        "Turnos por ejecución",
        "Detiene una ejecución tras este número de peticiones al modelo.",
      ],
      "limits.timeoutMs": [
        "Tiempo por ejecución",
        "Detiene una ejecución que lleve este tiempo trabajando. No cuenta lo que te espera.",
      ],
      "limits.maxOutputTokens": ["Tamaño de la respuesta", "El máximo de tokens en una respuesta."],
      "limits.maxContextChars": [
        "Tamaño del contexto",
        "Limita el contexto a este número de caracteres, a razón de cuatro por token.",
      ],
      "permissions.approvalTimeoutMs": [
        "Caducidad de las aprobaciones",
        "Deniega una solicitud de aprobación que nadie haya respondido en este tiempo.",
      ],
      "snapshots.enabled": [
        "Instantáneas",
        "Registra lo que cada llamada cambia en el proyecto, para Cambios y para rebobinar.",
      ],
      "snapshots.retentionDays": [
        "Días de cambios conservados",
        "La limpieza borra el contenido de los cambios más antiguos, que ya no se podrán rebobinar.",
      ],
    },
    categories: {
      Files: "Archivos",
      Model: "Modelo",
      Context: "Contexto",
      Limits: "Límites",
      Permissions: "Permisos",
    },
    choices: {
      "provider's default": "el del proveedor",
      "model's own": "el del modelo",
      "model's window": "ventana del modelo",
      "no limit": "sin límite",
      never: "nunca",
      preferred: "preferido",
      required: "obligatorio",
      none: "ninguno",
      low: "bajo",
      medium: "medio",
      high: "alto",
      off: "apagado",
      shadow: "en sombra",
      on: "encendido",
      automatic: "automático",
    },
  },
);
