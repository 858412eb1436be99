// Paths are from the project's root, where `./run lint` runs ESLint.
import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['clients/web/**'], languageOptions: { globals: globals.browser } },
  { files: ['tests/**'], languageOptions: { globals: globals.nodeBuiltin } },
  // These hand functions to the page to run.
  {
    files: ['tests/{browser,bench,support}/**'],
    languageOptions: { globals: globals.browser },
  },
];
