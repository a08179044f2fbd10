/** The little that the thin client must know about commands. A test holds it to the command table. */
export const STANDALONE = ['help', 'completion', 'skill', 'install-skills', 'doctor'];
export const NEVER_STARTING = ['status', 'down', 'complete'];

export const flagsPart = (argv: string[]): string[] => (argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv);

export const asksForHelp = (argv: string[]): boolean =>
  flagsPart(argv).some((word) => word === '--help' || word === '-h');

export const asksForVersion = ([first]: string[]): boolean =>
  first === '--version' || first === '-v' || first === 'version';

export const needsNoSupervisor = (argv: string[]): boolean => STANDALONE.includes(argv[0] ?? '') || asksForHelp(argv);

export const startsNoSupervisor = (argv: string[]): boolean => NEVER_STARTING.includes(argv[0] ?? '');
