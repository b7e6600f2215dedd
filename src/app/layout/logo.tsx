import type { ReactNode } from 'react';

export function Logo(): ReactNode {
  return <img src={`${import.meta.env.BASE_URL}icon.svg`} alt="" width={20} height={20} />;
}
