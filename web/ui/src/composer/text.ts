// The composer's words.

import { defineText } from "../text/text";

export const text = defineText(
  {
    message: "Message",
    placeholders: {
      idle: "Ask anything. / for commands, @ for files",
      running: "Steer the run, or queue a prompt",
      compacting: "Compacting. You can send when it ends",
    },
    send: "Send",
    steer: "Steer the run (Enter)",
    queue: "Queue",
    queueHint: "Queue for after the run (Alt+Enter)",
    commands: "Commands",
    files: "Paths",
    tooLong: (length: number, limit: number) =>
      `This message has ${length.toLocaleString("en")} characters and the limit is ${limit.toLocaleString("en")}. Put the text in a file and name the file.`,

    waiting: "Waiting prompts",
    sending: "Sending",
    steering: "Steering",
    queued: "Queued",
    takeBack: "Take back",

    attach: "Attach images or tables",
    images: "Attachments",
    image: (position: number) => `Image ${position}`,
    imageCount: (count: number): string => (count === 1 ? "1 image" : `${count} images`),
    dropHere: "Drop images or tables to attach, or a session log to import",
    remove: (name: string) => `Remove ${name}`,
    uploading: (name: string) => `Uploading ${name}`,
    stillUploading: "A file is still uploading. Send again when it shows.",
    notAttached: (name: string, reason: string) => `${name} was not attached: ${reason}`,
    notAnImage:
      "only PNG, JPEG, GIF and WebP images can be, and CSV, TSV, JSON, JSONL and XLSX tables.",
    tooLarge: (limit: string) => `it is over ${limit}. Shrink it.`,
    tooManyImages: (limit: number) => `a message takes ${limit} images at most.`,

    terminalOnly: (name: string) => `/${name} works only in the terminal.`,
    notACommand: "To send it as a prompt, start with a space.",
    allows: { write: "edits", process: "commands", external: "network" },
    noConversation: "There is no conversation yet. Send a prompt first.",
    noAnswer: "There is no answer to copy yet.",

    connectFirst: "Connect a model first, above.",
    setUpModels: "Set up models",
    checkAgain: "Check again",
    missingFolder: (path: string) =>
      `The folder ${path} is gone. Put it back, or open another project.`,
    untrusted:
      "This project has its own configuration or agents, which are ignored until you trust it.",
    review: "Review",
    projectArchived: "This project is archived.",
    sessionArchived: "This session is archived.",
    unarchive: "Unarchive",

    preset: "Preset",
    permissions: "Permissions",
    presets: {
      "read-only": { name: "Read only", meaning: "Changes nothing and runs nothing" },
      ask: { name: "Ask", meaning: "Asks before edits and commands" },
      "workspace-write": {
        name: "Workspace write",
        meaning: "Edits files, and asks before commands",
      },
      "full-access": { name: "Full access", meaning: "Edits and runs commands without asking" },
      custom: {
        name: "Custom",
        meaning: "This session follows the launch flags, which match no preset.",
      },
    },
    fullAccess: {
      title: "Give this session full access?",
      warning:
        "The model will edit files, run commands and use the network without asking. With no sandbox, whatever it runs can do all that you can.",
      sandboxed:
        "The model will edit files without asking. Commands stay in the sandbox for as long as it is on.",
      verb: "Give full access",
    },
    sandbox: {
      name: "Sandbox",
      meaning: "Runs commands without asking, confined. /sandbox says what is enforced.",
      asking: "Commands are confined, and still need permission.",
    },
    grants: "Saved for this session",
    noGrants: "Nothing yet. What you allow for the session is listed here.",
    modeWithdrawsGrants: "Choosing another preset withdraws these.",
    revoke: "Revoke",

    model: "Model",
    noModel: "No model",
    findModel: "Find or name a model",
    asTyped: "As typed",
    effort: "Effort",
    efforts: new Map(
      Object.entries({
        auto: "Auto",
        none: "None",
        minimal: "Minimal",
        low: "Low",
        medium: "Medium",
        high: "High",
      }),
    ),
    effortMeanings: new Map(
      Object.entries({ auto: "The provider decides", none: "No thinking, where that is possible" }),
    ),
    context: {
      title: "Context",
      used: (tokens: string, size: string, share: string) =>
        `${tokens} of ${size} tokens, ${share}`,
      usedOfUnknown: (tokens: string) =>
        `${tokens} tokens. The size of this model's window is not known yet.`,
      compactsAt: (share: string) => `The history is summarised at ${share}.`,
      compactNow: "/compact summarises it now.",
    },

    stats: {
      title: "Statistics",
      lastRun: "Last run",
      session: "Session",
      turnCount: (count: number): string => (count === 1 ? "1 turn" : `${count} turns`),
      stepCount: (count: number): string => (count === 1 ? "1 step" : `${count} steps`),
      short: {
        model: "model",
        tools: "tools",
        firstToken: "first token",
        cache: "cache",
        input: "in",
      },
      rows: {
        turns: "Turns",
        steps: "Steps",
        model: "Model time",
        tools: "Tool time",
        firstToken: "First token, mean",
        speed: "Tokens a second",
        cache: "Input from cache",
        input: "Input tokens",
        output: "Output tokens",
        cost: "Cost",
      },
      decisions: (answered: number, fellBack: number) =>
        `Decisions: ${answered} answered, ${fellBack} fell back to rules.`,
      unpriced: "+ leaves out calls whose price is unknown.",
    },

    asideBusy: "A side question is still waiting. Let it finish, or cancel it.",
    aside: {
      title: "Side question",
      pending: "Thinking…",
      usage: "Type /btw and a question to ask about this session without adding to it.",
      earlier: "Earlier answer",
      later: "Later answer",
    },
  },
  {
    message: "Mensaje",
    placeholders: {
      idle: "Pide algo. / para comandos, @ para archivos",
      running: "Orienta la ejecución o deja algo en cola",
      compacting: "Compactando. Podrás enviar al terminar",
    },
    send: "Enviar",
    steer: "Orientar la ejecución (Intro)",
    queue: "En cola",
    queueHint: "Dejar en cola para después (Alt+Intro)",
    commands: "Comandos",
    files: "Rutas",
    tooLong: (length, limit) =>
      `Este mensaje tiene ${length.toLocaleString("es")} caracteres y el límite es ${limit.toLocaleString("es")}. Guarda el texto en un archivo y menciónalo.`,

    waiting: "Mensajes en espera",
    sending: "Enviando",
    steering: "Orientando",
    queued: "En cola",
    takeBack: "Recuperar",

    attach: "Adjuntar imágenes o tablas",
    images: "Adjuntos",
    image: (position) => `Imagen ${position}`,
    imageCount: (count) => (count === 1 ? "1 imagen" : `${count} imágenes`),
    dropHere: "Suelta imágenes o tablas para adjuntarlas o un registro para importarlo",
    remove: (name) => `Quitar ${name}`,
    uploading: (name) => `Subiendo ${name}`,
    stillUploading: "Aún se está subiendo un archivo. Vuelve a enviar cuando aparezca.",
    notAttached: (name, reason) => `No se adjuntó ${name}: ${reason}`,
    notAnImage:
      "solo se admiten imágenes PNG, JPEG, GIF y WebP, y tablas CSV, TSV, JSON, JSONL y XLSX.",
    tooLarge: (limit) => `pesa más de ${limit}. Reduce su tamaño.`,
    tooManyImages: (limit) => `un mensaje admite ${limit} imágenes como máximo.`,

    terminalOnly: (name) => `/${name} solo funciona en la terminal.`,
    notACommand: "Para enviarlo como mensaje, empieza con un espacio.",
    allows: { write: "ediciones", process: "comandos", external: "red" },
    noConversation: "Aún no hay conversación. Envía antes un mensaje.",
    noAnswer: "Aún no hay ninguna respuesta que copiar.",

    connectFirst: "Primero conecta un modelo, arriba.",
    setUpModels: "Configurar modelos",
    checkAgain: "Volver a comprobar",
    missingFolder: (path) => `La carpeta ${path} ya no existe. Restáurala o abre otro proyecto.`,
    untrusted:
      "Este proyecto tiene configuración o agentes propios, que se ignoran hasta que confíes en él.",
    review: "Revisar",
    projectArchived: "Este proyecto está archivado.",
    sessionArchived: "Esta sesión está archivada.",
    unarchive: "Desarchivar",

    preset: "Modo",
    permissions: "Permisos",
    presets: {
      "read-only": { name: "Solo lectura", meaning: "No cambia ni ejecuta nada" },
      ask: { name: "Preguntar", meaning: "Pregunta antes de editar o ejecutar" },
      "workspace-write": {
        name: "Editar el proyecto",
        meaning: "Edita archivos y pregunta antes de ejecutar",
      },
      "full-access": { name: "Acceso total", meaning: "Edita y ejecuta comandos sin preguntar" },
      custom: {
        name: "Personalizado",
        meaning: "Esta sesión sigue las opciones de arranque, que no coinciden con ningún modo.",
      },
    },
    fullAccess: {
      title: "¿Dar acceso total a esta sesión?",
      warning:
        "El modelo editará archivos, ejecutará comandos y usará la red sin preguntar. Sin aislamiento, lo que ejecute puede hacer todo lo que tú puedes.",
      sandboxed:
        "El modelo editará archivos sin preguntar. Los comandos siguen aislados mientras el aislamiento esté activo.",
      verb: "Dar acceso total",
    },
    sandbox: {
      name: "Aislamiento",
      meaning: "Ejecuta los comandos aislados, sin preguntar. /sandbox dice qué se impide.",
      asking: "Los comandos se aíslan, y siguen necesitando permiso.",
    },
    grants: "Guardados en esta sesión",
    noGrants: "Nada todavía. Aquí aparece lo que permitas para la sesión.",
    modeWithdrawsGrants: "Al elegir otro modo se retiran.",
    revoke: "Revocar",

    model: "Modelo",
    noModel: "Sin modelo",
    findModel: "Busca o escribe un modelo",
    asTyped: "Tal cual",
    effort: "Esfuerzo",
    efforts: new Map(
      Object.entries({
        auto: "Auto",
        none: "Ninguno",
        minimal: "Mínimo",
        low: "Bajo",
        medium: "Medio",
        high: "Alto",
      }),
    ),
    effortMeanings: new Map(
      Object.entries({ auto: "Lo decide el proveedor", none: "Sin razonar, si es posible" }),
    ),
    context: {
      title: "Contexto",
      used: (tokens, size, share) => `${tokens} de ${size} tokens, ${share}`,
      usedOfUnknown: (tokens) =>
        `${tokens} tokens. Aún no se conoce el tamaño de la ventana de este modelo.`,
      compactsAt: (share) => `El historial se resume al llegar al ${share}.`,
      compactNow: "/compact lo resume ahora.",
    },

    stats: {
      title: "Estadísticas",
      lastRun: "Última",
      session: "Sesión",
      turnCount: (count) => (count === 1 ? "1 turno" : `${count} turnos`),
      stepCount: (count) => (count === 1 ? "1 paso" : `${count} pasos`),
      short: {
        model: "modelo",
        tools: "herram.",
        firstToken: "primer token",
        cache: "caché",
        input: "de entrada",
      },
      rows: {
        turns: "Turnos",
        steps: "Pasos",
        model: "Tiempo del modelo",
        tools: "Tiempo de herramientas",
        firstToken: "Primer token, media",
        speed: "Tokens por segundo",
        cache: "Entrada en caché",
        input: "Tokens de entrada",
        output: "Tokens de salida",
        cost: "Coste",
      },
      decisions: (answered, fellBack) =>
        `Decisiones: ${answered} con respuesta, ${fellBack} por reglas.`,
      unpriced: "+ no incluye las llamadas de precio desconocido.",
    },

    asideBusy: "Ya hay una pregunta aparte en espera. Deja que termine o cancélala.",
    aside: {
      title: "Pregunta aparte",
      pending: "Pensando…",
      usage: "Escribe /btw y una pregunta para consultar algo de esta sesión sin añadirlo a ella.",
      earlier: "Respuesta anterior",
      later: "Respuesta siguiente",
    },
  },
);
