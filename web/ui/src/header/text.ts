// The header's words.

import { defineText } from "../text/text";

export const text = defineText(
  {
    openSidebar: "Show projects and sessions",
    branch: "Branch",
    title: "Session title",
    rename: "Rename",
    provisional: "Named automatically. Click to give it a name that stays.",
    views: "Views",
    conversation: "Conversation",
    trajectory: "Trajectory",
    context: "Context",
    memory: "Memory",
    compare: "Compare",
    sessionLog: "Session log",
    downloadLog: "Download the session log",
    files: "Files panel",
  },
  {
    openSidebar: "Mostrar proyectos y sesiones",
    branch: "Rama",
    title: "Título de la sesión",
    rename: "Cambiar el nombre",
    provisional: "Nombre automático. Haz clic para ponerle uno definitivo.",
    views: "Vistas",
    conversation: "Conversación",
    trajectory: "Trayectoria",
    context: "Contexto",
    memory: "Memoria",
    compare: "Comparar",
    sessionLog: "Registro de la sesión",
    downloadLog: "Descargar el registro de la sesión",
    files: "Panel de archivos",
  },
);
