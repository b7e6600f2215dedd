import { Monitor, Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { IconButton } from '../widgets/button.tsx';

const THEMES = {
  system: { icon: Monitor, next: 'light' },
  light: { icon: Sun, next: 'dark' },
  dark: { icon: Moon, next: 'system' },
} as const;

const useTheme = create(
  persist<{ theme: keyof typeof THEMES }>(() => ({ theme: 'system' }), { name: 'savepoint-explorer:theme' }),
);

const applyTheme = (): void => void (document.documentElement.dataset.theme = useTheme.getState().theme);
useTheme.subscribe(applyTheme);
applyTheme();

export function ThemeButton(): ReactNode {
  const { theme } = useTheme();
  const { icon, next } = THEMES[theme];
  return (
    <IconButton
      icon={icon}
      label={`Theme: ${theme}. Switch to ${next}`}
      onClick={() => useTheme.setState({ theme: next })}
    />
  );
}
