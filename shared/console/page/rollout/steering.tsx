import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { objectPath, type Target } from "../../model/kinds.ts";
import { commandsFor, type Command, type Rollout } from "../../model/rollout.ts";
import type { Tone } from "../../model/state.ts";
import { asApiError, type Api } from "../api.ts";
import { Notice } from "../parts.tsx";

interface Props {
  api: Api;
  target: Target;
  rollout: Rollout;
  onSent: () => void;
}

export function Steering({ api, target, rollout, onSent }: Props): VNode {
  const path = objectPath(target);
  const [forbidden, setForbidden] = useState<string>();
  // Fixed when the button is pressed, so that a live update cannot change what is confirmed.
  const [asked, setAsked] = useState<{ command: Command; press: number }>();
  const presses = useRef(0);
  const [outcome, setOutcome] = useState<{ tone: Tone; text: string }>();

  // The API does not tell callers their roles, but a dry run that takes the same role does.
  useEffect(() => {
    api.post(`${path}/reconcile?dryRun=All`).catch((thrown: unknown) => {
      const { code, message } = asApiError(thrown);
      if (code === 403) setForbidden(`You cannot steer it: ${message}.`);
    });
  }, [api, path]);

  const send = async ({ label, action, body }: Command): Promise<void> => {
    setOutcome({ tone: "busy", text: `${label}: sending…` });
    try {
      const { message } = await api.post(`${path}/${action}`, body);
      setOutcome({ tone: "good", text: `Accepted: ${message}.` });
    } catch (thrown) {
      const { code, message } = asApiError(thrown);
      const text =
        code >= 400 && code < 500
          ? `${label} was refused: ${message}.`
          : `${label} may or may not have been stored: ${message}. See Decisions.`;
      setOutcome({ tone: "bad", text });
    }
    onSent();
  };

  const commands = commandsFor(rollout);
  const why = forbidden ?? commands.find(({ obstacle }) => obstacle)?.obstacle;
  const waiting = rollout.status?.requests?.map(({ action, by }) => `${action} by ${by}`);
  return (
    <>
      <div class="steering">
        {commands.map((command, index) => {
          const isOff = Boolean(forbidden ?? command.obstacle);
          // Not `disabled`, which would take the focus away when an update turns it off.
          return (
            <button
              class={emphasisOf(command, index === 0)}
              aria-disabled={isOff}
              aria-describedby={isOff ? "obstacle" : undefined}
              onClick={() => isOff || setAsked({ command, press: (presses.current += 1) })}
            >
              {command.label}
            </button>
          );
        })}
        <span id="obstacle" class="muted">
          {why} {waiting && `Waiting: ${waiting.join(", ")}.`}
        </span>
      </div>
      {outcome && <Notice tone={outcome.tone}>{outcome.text}</Notice>}
      {asked && (
        <Confirmation
          key={asked.press}
          command={asked.command}
          onClose={(isConfirmed) => {
            // The browser reports the closing late, when another button may have been pressed.
            setAsked((current) => (current === asked ? undefined : current));
            if (isConfirmed) void send(asked.command);
          }}
        />
      )}
    </>
  );
}

function emphasisOf({ action }: Command, isFirst: boolean): string | undefined {
  if (action === "abort") return "danger";
  return isFirst ? "primary" : undefined;
}

interface ConfirmationProps {
  command: Command;
  onClose: (isConfirmed: boolean) => void;
}

function Confirmation({ command, onClose }: ConfirmationProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby="question"
      aria-describedby="consequence"
      onClose={(event) => onClose(event.currentTarget.returnValue === "confirmed")}
    >
      <h2 id="question">{command.question}</h2>
      <p id="consequence">{command.consequence}</p>
      <div class="buttons">
        <button onClick={() => dialog.current?.close()}>Cancel</button>
        <button
          class={emphasisOf(command, true)}
          onClick={() => dialog.current?.close("confirmed")}
        >
          {command.label}
        </button>
      </div>
    </dialog>
  );
}
