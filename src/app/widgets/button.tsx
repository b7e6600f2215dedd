import { Check, Copy, type LucideIcon } from 'lucide-react';
import { type ButtonHTMLAttributes, type ReactNode, useState } from 'react';

interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  readonly variant?: 'plain' | 'primary' | 'quiet' | 'link';
  readonly icon?: LucideIcon;
}

export function Button({ variant = 'plain', icon: Icon, className = '', children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className={`button ${variant} ${className}`} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  ...rest
}: ButtonProps & { readonly label: string; readonly icon: LucideIcon }): ReactNode {
  return <Button variant="quiet" className="icon-only" aria-label={label} title={label} {...rest} />;
}

export function CopyButton({ text, label = 'Copy' }: { readonly text: string; readonly label?: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  // The clipboard exists in secure contexts only.
  if (!isSecureContext) return null;
  return (
    <IconButton
      icon={copied === text ? Check : Copy}
      label={copied === text ? 'Copied' : label}
      onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(text))}
      onBlur={() => setCopied(undefined)}
    />
  );
}
