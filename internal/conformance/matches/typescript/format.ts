// The lines of a match's file. format.go describes each field.

export interface Header {
  format: number;
  token: string;
  timeout: number;
  delay: number;
  sendRate: number;
  inputDelay: number;
  hasStep: boolean;
  snap: number;
}

export interface Update {
  actions?: Action[];
  pad: { move: number; aim: number; fire: boolean; blink: boolean };
  now: number;
  received: Traffic;
  isCut?: boolean;
  sent: Traffic;
  events?: Row[];
  results?: Row[];
  state: Row[];
}

export interface Traffic {
  stream?: string;
  datagrams?: string[];
}

export interface Action {
  do: string;
  entity: number;
  n: number;
  request: number;
}

export interface Row {
  text: string;
  numbers?: number[];
}
