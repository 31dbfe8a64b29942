terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

resource "aws_security_group" "this" {
  count = 1
  name  = "worker"
}

output "id" {
  value = one(aws_security_group.this[*].id)
}
